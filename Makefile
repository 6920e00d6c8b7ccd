# Written for GNU make 3.81 and POSIX sh. README.md lists the targets and the settings.

CFLAGS = -O2 -g
PREFIX = /usr/local
OUTPUT = mdriver

.DEFAULT_GOAL := all
include scripts/settings.mk

# ---- Objects ----

EMPTY_PROGRAM := \043include <errno.h>\nint main(void) { return 0; }\n
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -DMM_SANITIZE
COURSE_FLAGS := $(if $(KIT_HANDOUT),$(shell sh driver/allocator/handout.sh $(call quote,$(KIT_HANDOUT))))
COURSE_M32 = $(and $(filter -m32,$(COURSE_FLAGS)), \
	$(shell printf '$(EMPTY_PROGRAM)' | $(CC) -m32 -x c - -o /dev/null 2>/dev/null && echo -m32))
WORD_SIZE := $(if $(BITS),$(if $(filter 32,$(BITS)),-m32),$(COURSE_M32))
MACHINE := $(WORD_SIZE) $(if $(filter 1,$(SANITIZE)),$(SANITIZERS))
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I.
KIT_CFLAGS := $(SOURCE_FLAGS) -Wall -gdwarf-4 -fno-omit-frame-pointer $(CPPFLAGS) $(CFLAGS) $(MACHINE)
LIBS := $(LDFLAGS) -lm -ldl
LINUX := $(filter Linux,$(shell uname))

# Each compiler, set of flags and config.h has its own folder, so no object is ever stale.
OBJ := build/objects/$(shell { echo '$(CC) $(KIT_CFLAGS)'; $(CC) --version; cat config.h; } | cksum | tr ' \t' '--')
HEADERS := $(wildcard *.h driver/*/*.h tools/*/*.h)
MODULE_PARTS := %/adapter.c %/runtime.c %/watch_hooks.c %/bump.c
LIBRARY := $(OBJ)/libdriver.a
objects = $(patsubst %,$(OBJ)/%.o,$(basename $1))

# Two runs of `mdriver mm.c BITS=32` may share this folder, so each file appears whole.
whole = trap 'rm -f $@.$$$$' EXIT; trap 'exit 130' INT TERM HUP; mkdir -p $(@D); $1 && mv -f $@.$$$$ $@

$(OBJ)/%.o: %.c $(HEADERS) | $(OBJ)/toolchain-works
	@$(call whole,$(CC) $(KIT_CFLAGS) -DKIT_MACHINE='"$(strip $(MACHINE))"' -c $< -o $@.$$$$)

$(LIBRARY): $(call objects,$(filter-out $(MODULE_PARTS),$(wildcard driver/*/*.c)))
	@$(call whole,$(AR) rcs $@.$$$$ $^)

$(OBJ)/toolchain-works:
	@$(call whole,printf '$(EMPTY_PROGRAM)' | $(CC) $(KIT_CFLAGS) -x c - -o $@.$$$$) || { \
		echo "$(CC) cannot build a program with these flags." $(if $(filter 32,$(BITS)), \
		"BITS=32 needs x86 Linux and its 32-bit libraries:" \
		"apt install gcc-multilib (Debian or Ubuntu) or dnf install glibc-devel.i686 (Fedora).") \
		$(if $(filter 1,$(SANITIZE)),"SANITIZE=1 needs libasan and libubsan.") >&2; exit 1; }

# ---- Programs. These are always linked afresh, so they are exactly what was last asked for. ----

.PHONY: all mdriver clear-output driver-objects bare-driver
all: mdriver

export CC EDITION ALIGNMENT
export KIT_FROM := $(value PWD)

TAKES_mdriver := $(ALLOCATOR_SETTINGS) $(POLICY_FLAGS) MM MM_OPTIONS HANDOUT OUTPUT FORCE
TAKES_all := $(TAKES_mdriver)
TAKES_bare-driver := $(BUILD_SETTINGS) MM_OPTIONS COURSE_FLAGS

# The overwrite rule, for what scripts write. ./mdriver is make's own, like the other programs.
OUTPUTS := $(OBJ)/outputs
GUARD := $(if $(filter command,$(origin OUTPUT)),$(OUTPUTS))
$(OUTPUTS): $(call objects,tools/outputs/outputs.c $(wildcard driver/support/*.c))
	@$(call whole,$(CC) $(KIT_CFLAGS) $^ $(LIBS) -o $@.$$$$)

# The last driver goes first, so that a failed build leaves none to pass for it.
clear-output: $(GUARD)
	@$(or $(GUARD),:) check driver "$$KIT_OUTPUT" "$$KIT_MM" "$$KIT_FROM/$$KIT_MM" && rm -f -- "$$KIT_OUTPUT"

# A first build is mostly the driver, so that part is parallel even without -j.
driver-objects: $(if $(filter all mdriver install,$(GOALS)),clear-output)
	@$(MAKE) -s $(if $(findstring -j,$(MAKEFLAGS)),,-j4) $(OBJ)/mdriver.o $(LIBRARY)

mdriver: driver-objects
	@sh "$$(pwd)/driver/allocator/build.sh" -L '$(OBJ)/mdriver.o $(LIBRARY) $(LIBS)' -M '$(MACHINE)' \
		$(if $(KIT_HANDOUT),-H "$$(cd "$$KIT_HANDOUT" && pwd)" -F '$(COURSE_FLAGS)') $(if $(KIT_MM),-U "$$KIT_FROM") \
		-- "$$KIT_OUTPUT" "$${KIT_MM:-$(ALLOCATOR)}" $(GIVEN_BUILD_SETTINGS) $(CHOSEN_POLICY) \
		$(if $(MM_OPTIONS),$(call quote,MM_OPTIONS=$(MM_OPTIONS)))
	@$(or $(GUARD),:) seal driver "$$KIT_OUTPUT"

# For `mdriver FILE.c`, when the file needs another word size, C library or sanitizers.
$(OBJ)/mdriver: $(OBJ)/mdriver.o $(LIBRARY)
	@$(call whole,$(CC) $(KIT_CFLAGS) $^ $(LIBS) -o $@.$$$$)

bare-driver:
	@$(MAKE) -s -j4 $(OBJ)/mdriver >&2 && printf '%s' "$$(pwd)/$(OBJ)/mdriver"

# A folder's part.mk adds its targets with these, and lists each one's settings in TAKES_target.
tool = $(call objects,$1) driver-objects
link = $(CC) $(KIT_CFLAGS) -o $1 $(filter %.o,$^) $(LIBRARY) $(LIBS)
SHARED := $(SOURCE_FLAGS) -Wall $(CPPFLAGS) $(CFLAGS) $(filter -m32,$(MACHINE)) \
	-shared -fPIC -fno-builtin-malloc -pthread
ALLOCATOR := mm.c
include $(wildcard tools/*/part.mk tuned/part.mk scripts/*/part.mk tests/part.mk)

# ---- Tasks ----

.PHONY: install clean

# What a driver needs to build a user's file. It has no line of the solution.
KIT_FILES := Makefile LICENSE config.h mdriver.c memlib.c memlib.h mm.h driver traces \
	tools/outputs scripts/settings.mk scripts/policy.sh
PROGRAMS := mdriver mmtrace mmgrade
LIBRARIES := $(if $(LINUX),libmmrecord.so $(if $(wildcard tools/preload),libmm.so))

TAKES_install := $(filter-out OUTPUT,$(TAKES_mdriver)) PREFIX DESTDIR
install: $(PROGRAMS) $(LIBRARIES)
	@set -e; root="$$KIT_DESTDIR$$KIT_PREFIX"; kit="$$root/share/mdriver"; \
	mkdir -p "$$root/bin" "$$root/lib" "$$kit"; \
	install -m 755 $(PROGRAMS) "$$root/bin"; \
	$(if $(LIBRARIES),install -m 755 $(LIBRARIES) "$$root/lib";) \
	rm -rf "$$kit/driver"; tar cf - $(KIT_FILES) | tar xmof - -C "$$kit"; \
	printf 'Installed under %s\n' "$$root"

# Only what can be built again goes. Grades, hand-ins and the starter may hold a user's work.
clean:
	rm -rf $(PROGRAMS) mdriver.dSYM libmm.so libmmrecord.so build/objects build/bench build/cliffs \
		build/whole-runs build/compare.csv build/compare.svg

$(refuse_idle_settings)
