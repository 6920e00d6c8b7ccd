# Targets that need the solution.

ALLOCATOR := $(if $(filter tuned,$(POLICY)),tuned/tuned.c,mm.c)

.PHONY: handin
TAKES_handin := CC $(POLICY_FLAGS) ALIGNMENT EDITION
handin:
	@sh scripts/handin.sh build/handin/mm.c $(ALLOCATOR) $(CHOSEN_POLICY)
