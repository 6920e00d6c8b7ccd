# The Makefile's settings: each is checked, and then either honoured or refused.

POLICY_FLAGS := $(shell sh scripts/policy.sh --names)
BUILD_SETTINGS := CC AR CFLAGS CPPFLAGS LDFLAGS BITS SANITIZE
ALLOCATOR_SETTINGS := $(BUILD_SETTINGS) EDITION ALIGNMENT

# A user's text reaches the shell only through the environment, as KIT_NAME, so any character is safe.
TEXT_SETTINGS := MM HANDOUT DIR ONLY OUT ROSTER COLUMN TRACES POLICIES SWEEP VIEW PEERS SEEDS FLAGS OUTPUT PREFIX \
	DESTDIR FORCE

# These come from the command line only: names so short are too common in the environment.
$(foreach s,$(POLICY_FLAGS) $(filter-out DESTDIR,$(TEXT_SETTINGS)) EDITION ALIGNMENT BITS SANITIZE MM_OPTIONS, \
	$(if $(filter environment,$(origin $s)),$(eval $s :=)))

quote = '$(subst ','\'',$1)'
unexport $(TEXT_SETTINGS)
expand_home = $(if $(filter ~/%,$(firstword $1)),$(subst ^~/,$(HOME)/,^$1),$1)
$(foreach s,$(TEXT_SETTINGS),$(eval export KIT_$s := $$(call expand_home,$$(value $s))))

# ---- Values ----

one_of = $(if $(filter-out $2,$($1))$(word 2,$($1)),$(error $1=$($1) is not valid. $1 is one of: $2))
$(call one_of,BITS,32 64)
$(call one_of,FORCE,0 1)
$(call one_of,SANITIZE,0 1)

# As with MM, the user's own folder comes before the kit's, which differs under `make -C`.
ifneq ($(KIT_HANDOUT),)
export KIT_HANDOUT := $(or $(shell cd $(call quote,$(value PWD)) 2>/dev/null && \
	cd $(call quote,$(KIT_HANDOUT)) 2>/dev/null && test -f config.h && pwd),$(KIT_HANDOUT))
endif
$(if $(KIT_HANDOUT),$(if $(shell test -f $(call quote,$(KIT_HANDOUT))/config.h && echo found),, \
	$(error HANDOUT=$(KIT_HANDOUT) has no config.h (looked from $(CURDIR)))))

CHOSEN_POLICY := $(foreach f,$(POLICY_FLAGS),$(if $($f),'$f=$($f)'))
CHECKED := $(CHOSEN_POLICY) $(foreach s,ALIGNMENT EDITION,$(if $($s),'$s=$($s)'))
POLICY_ERROR := $(if $(strip $(CHECKED)),$(shell sh scripts/policy.sh $(CHECKED) 2>&1 >/dev/null))
$(if $(POLICY_ERROR),$(error $(POLICY_ERROR)))

# ---- Names ----

GOALS := $(or $(MAKECMDGOALS),all)
GIVEN := $(foreach v,$(.VARIABLES),$(if $(filter command,$(origin $v)),$(if $(value $v),$v)))

# These are quoted for the shell, for a program that will build with them again.
GIVEN_BUILD_SETTINGS := $(foreach s,$(filter $(ALLOCATOR_SETTINGS),$(GIVEN)),$(call quote,$s=$(value $s)))

TAKEN = $(sort $(foreach g,$(GOALS),$(TAKES_$g)))
IDLE = $(filter-out $(TAKEN) SHELL,$(GIVEN))
IDLE_MESSAGE = make $(GOALS) would ignore $(IDLE). \
	$(if $(TAKEN),Its settings are in capitals: $(TAKEN),It has no settings.)

# A make that was called by another also inherits that one's variables, so it only warns.
refuse_idle_settings = $(if $(and $(IDLE),$(filter-out build/%,$(GOALS))), \
	$(if $(filter 0,$(MAKELEVEL)),$(error $(IDLE_MESSAGE)),$(warning $(IDLE_MESSAGE))))
