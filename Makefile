# Written for GNU make 3.81 and POSIX sh. README.md lists the targets and the settings.

CFLAGS = -O2 -g
PREFIX = /usr/local
OUTPUT = mdriver

.DEFAULT_GOAL := all
include scripts/settings.mk

# ---- Objects ----

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -DMM_SANITIZE
MACHINE := $(if $(filter 32,$(BITS)),-m32) $(if $(filter 1,$(SANITIZE)),$(SANITIZERS))
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I.
KIT_CFLAGS := $(SOURCE_FLAGS) -Wall $(CPPFLAGS) $(CFLAGS) $(MACHINE)
LIBS := $(LDFLAGS) -lm -ldl
LINUX := $(filter Linux,$(shell uname))

# Each compiler, set of flags and config.h has its own folder, so no object is ever stale.
OBJ := build/$(shell { echo '$(CC) $(KIT_CFLAGS)'; $(CC) --version; cat config.h; } | cksum | tr ' \t' '--')
HEADERS := $(wildcard *.h driver/*/*.h tools/*/*.h)
LIBRARY := $(OBJ)/libdriver.a
objects = $(patsubst %,$(OBJ)/%.o,$(basename $1))

$(OBJ)/%.o: %.c $(HEADERS) | $(OBJ)/toolchain-works
	@mkdir -p $(@D)
	@$(CC) $(KIT_CFLAGS) -c $< -o $@

$(LIBRARY): $(call objects,memlib.c $(filter-out %/adapter.c,$(wildcard driver/*/*.c)))
	@rm -f $@
	@$(AR) rcs $@ $^

$(OBJ)/toolchain-works:
	@mkdir -p $(@D)
	@printf '#include <errno.h>\nint main(void) { return 0; }\n' >$@.c
	@$(CC) $(KIT_CFLAGS) $@.c -o $@ || { echo "$(CC) cannot build a program with these flags." \
		$(if $(filter 32,$(BITS)),"BITS=32 needs x86 Linux and its 32-bit libraries:" \
		"apt install gcc-multilib (Debian or Ubuntu) or dnf install glibc-devel.i686 (Fedora).") \
		$(if $(filter 1,$(SANITIZE)),"SANITIZE=1 needs libasan and libubsan.") >&2; exit 1; }

# ---- Programs. These are always linked afresh, so they are exactly what was last asked for. ----

.PHONY: all mdriver driver-objects
all: mdriver

# What driver/subject/build.sh and the tools that call make read.
export CC EDITION ALIGNMENT
export MM_CFLAGS := $(CPPFLAGS) $(CFLAGS) $(MACHINE) $(MM_OPTIONS)
export MM_LINK := $(OBJ)/mdriver.o $(LIBRARY) $(LIBS)
export KIT_MAKE := $(MAKE)

# A first build is mostly the driver, so that part is parallel even without -j.
driver-objects:
	@$(MAKE) -s $(if $(findstring -j,$(MAKEFLAGS)),,-j4) $(OBJ)/mdriver.o $(LIBRARY) \
		$(if $(filter-out all mdriver,$(MAKECMDGOALS)),,|| { rm -f $(OUTPUT); exit 1; })

TAKES_mdriver := $(BUILD_SETTINGS) $(POLICY_FLAGS) MM MM_OPTIONS EDITION ALIGNMENT OUTPUT
TAKES_all := $(TAKES_mdriver)
mdriver: driver-objects
	@sh driver/subject/build.sh $(OUTPUT) "$${KIT_MM:-$(ALLOCATOR)}" $(CHOSEN_POLICY)

# A folder's part.mk adds its targets with these, and lists each one's settings in TAKES_target.
tool = $(call objects,$1) driver-objects
link = $(CC) $(KIT_CFLAGS) -o $1 $(filter %.o,$^) $(LIBRARY) $(LIBS)
SHARED := $(SOURCE_FLAGS) -Wall $(CPPFLAGS) $(CFLAGS) $(filter -m32,$(MACHINE)) \
	-shared -fPIC -fno-builtin-malloc -pthread
ALLOCATOR := mm.c
include $(wildcard tools/*/part.mk tuned/part.mk tests/part.mk)

# ---- Tasks ----

.PHONY: install clean

TAKES_install := $(filter-out OUTPUT,$(TAKES_mdriver)) PREFIX DESTDIR
install: mdriver mmtrace $(if $(LINUX),libmm.so)
	@set -e; root="$$KIT_DESTDIR$$KIT_PREFIX"; traces="$$root/share/mdriver/traces"; \
	mkdir -p "$$root/bin" "$$root/lib" "$$traces"; \
	install -m 755 mdriver mmtrace "$$root/bin"; \
	$(if $(LINUX),install -m 755 libmm.so libmmrecord.so "$$root/lib";) \
	install -m 644 traces/* "$$traces"; \
	printf 'Installed under %s\n' "$$root"

# Grades are results, not products of the build, so they stay.
clean:
	rm -rf mdriver mmtrace libmm.so libmmrecord.so $(filter-out build/grades%,$(wildcard build/*))

$(refuse_idle_settings)
