# Targets that need the solution.

ALLOCATOR := $(if $(filter tuned,$(POLICY)),tuned/tuned.c,mm.c)

.PHONY: handin
TAKES_handin := CC $(POLICY_FLAGS) ALIGNMENT EDITION FORCE
handin: $(OUTPUTS)
	@sh scripts/handin.sh $(OUTPUTS) build/handin/mm.c $(ALLOCATOR) $(CHOSEN_POLICY)
