# Written for GNU make 3.81 and POSIX sh. README.md lists the targets and the flags.

CFLAGS = -O2 -g
PREFIX = /usr/local
OUTPUT = mdriver

# ---- Settings ----

# These come from the command line only: names so short are too common in the environment.
POLICY_FLAGS := POLICY LIST FIT ORDER LINKS FOOTERS PLACE
SETTINGS := $(POLICY_FLAGS) MM EDITION ALIGNMENT BITS SANITIZE DIR TRACES POLICIES FLAGS
$(foreach s,$(SETTINGS),$(if $(filter environment,$(origin $s)),$(eval $s :=)))

# A user's path reaches the shell only through the environment, so any character in it is safe.
TEXT_SETTINGS := MM DIR TRACES POLICIES FLAGS PREFIX DESTDIR
unexport $(TEXT_SETTINGS)
expand_home = $(if $(filter ~/%,$(firstword $1)),$(subst ^~/,$(HOME)/,^$1),$1)
$(foreach s,$(TEXT_SETTINGS),$(eval export KIT_$s := $$(call expand_home,$$(value $s))))

one_of = $(if $(filter-out $2,$($1))$(word 2,$($1)),$(error $1=$($1) is not valid. $1 is one of: $2))
$(call one_of,ALIGNMENT,8 16)
$(call one_of,BITS,32 64)
$(call one_of,EDITION,classic 2013 2016)
$(call one_of,SANITIZE,0 1)
$(foreach s,policy list fit order links footers place mm alignment bits,$(if $(filter command,$(origin $s)), \
	$(error $s=$($s) would do nothing: settings are in capitals, as in FIT=best)))
CHOSEN_POLICY := $(foreach f,$(POLICY_FLAGS),$(if $($f),'$f=$($f)'))
POLICY_ERROR := $(shell sh tools/policy.sh $(CHOSEN_POLICY) 2>&1 >/dev/null)
$(if $(POLICY_ERROR),$(error $(POLICY_ERROR)))

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -DMM_SANITIZE
MACHINE := $(if $(filter 32,$(BITS)),-m32) $(if $(filter 1,$(SANITIZE)),$(SANITIZERS))
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I.
KIT_CFLAGS := $(SOURCE_FLAGS) -Wall $(CPPFLAGS) $(CFLAGS) $(MACHINE)
LIBS := $(LDFLAGS) -lm -ldl

# ---- Objects ----

# Each compiler, set of flags and config.h has its own folder, so no object is ever stale.
OBJ := build/$(shell { echo '$(CC) $(KIT_CFLAGS)'; $(CC) --version; cat config.h; } | cksum | tr ' \t' '--')
HEADERS := $(wildcard *.h driver/*.h tools/*.h)
LIBRARY := $(OBJ)/libdriver.a
objects = $(patsubst %,$(OBJ)/%.o,$1)

$(OBJ)/%.o: %.c $(HEADERS) | $(OBJ)/toolchain-works
	@mkdir -p $(@D)
	@$(CC) $(KIT_CFLAGS) -c $< -o $@

$(LIBRARY): $(call objects,memlib $(filter-out %/adapter,$(basename $(wildcard driver/*.c))))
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

.PHONY: all mdriver mmtrace libmm.so libmmrecord.so driver-objects
.DEFAULT_GOAL := all
all: mdriver

# What tools/build-mm.sh and the tools that call make read.
export CC EDITION ALIGNMENT
export MM_CFLAGS := $(CPPFLAGS) $(CFLAGS) $(MACHINE) $(MM_OPTIONS)
export MM_LINK := $(OBJ)/mdriver.o $(LIBRARY) $(LIBS)
export KIT_MAKE := $(MAKE)

# A first build is mostly the driver, so that part is parallel even without -j.
driver-objects:
	@$(MAKE) -s $(if $(findstring -j,$(MAKEFLAGS)),,-j4) $(OBJ)/mdriver.o $(LIBRARY) \
		$(if $(filter-out all mdriver,$(MAKECMDGOALS)),,|| { rm -f $(OUTPUT); exit 1; })

mdriver: driver-objects
	@sh tools/build-mm.sh $(OUTPUT) "$${KIT_MM:-mm.c}" $(CHOSEN_POLICY)

link = $(CC) $(KIT_CFLAGS) -o $1 $(filter %.o,$^) $(LIBRARY) $(LIBS)
tool = $(call objects,$(addprefix tools/,$1)) driver-objects
LINUX := $(filter Linux,$(shell uname))
SHARED := $(SOURCE_FLAGS) -Wall $(CPPFLAGS) $(CFLAGS) $(filter -m32,$(MACHINE)) \
	-shared -fPIC -fno-builtin-malloc -pthread

mmtrace: $(call tool,mmtrace generate record composer) $(if $(LINUX),libmmrecord.so)
	@$(call link,$@)

libmmrecord.so:
	@$(CC) $(SHARED) tools/record_hook.c -o $@ -ldl

libmm.so:
	@$(CC) $(SHARED) -fvisibility=hidden -Wl,-z,initfirst,-z,defs tools/preload.c -o $@

# ---- Tasks ----

.PHONY: compare grade bench install test lint format clean

compare: $(call tool,compare comparison comparison_plot batch json_read)
	@$(call link,$(OBJ)/compare)
	@$(OBJ)/compare "$$KIT_TRACES" "$$KIT_MM" "$$KIT_POLICIES"

grade: $(call tool,grade gradebook batch json_read)
	@$(call link,$(OBJ)/grade)
	@set -f; $(OBJ)/grade "$$KIT_DIR" $${KIT_TRACES:+-t "$$KIT_TRACES"} $$KIT_FLAGS

bench: MM_LINK := $(OBJ)/tools/bench_worker.o $(LIBRARY) $(LIBS)
bench: $(call tool,bench) | $(OBJ)/tools/bench_worker.o
	@$(call link,$(OBJ)/bench)
	@sh tools/build-mm.sh build/bench/default mm.c
	@sh tools/build-mm.sh build/bench/tuned mm.c POLICY=tuned
	@$(OBJ)/bench "$$KIT_TRACES"

install: mdriver mmtrace $(if $(LINUX),libmm.so)
	@set -e; root="$$KIT_DESTDIR$$KIT_PREFIX"; traces="$$root/share/mdriver/traces"; \
	mkdir -p "$$root/bin" "$$root/lib" "$$traces"; \
	install -m 755 mdriver mmtrace "$$root/bin"; \
	$(if $(LINUX),install -m 755 libmm.so libmmrecord.so "$$root/lib";) \
	install -m 644 traces/* "$$traces"; \
	printf 'Installed under %s\n' "$$root"

test:
	@sh tests/run.sh

C_FILES := $(wildcard *.[ch] driver/*.[ch] tools/*.[ch] tests/*.[ch] tests/*/*.[ch])

lint:
	@sh tools/lint.sh $(C_FILES)

format:
	clang-format -i $(C_FILES)

# Grades are results, not products of the build, so they stay.
clean:
	rm -rf mdriver mmtrace libmm.so libmmrecord.so $(filter-out build/grades.%,$(wildcard build/*))
