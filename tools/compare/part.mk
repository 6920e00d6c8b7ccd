.PHONY: compare
TAKES_compare := $(ALLOCATOR_SETTINGS) MM TRACES POLICIES SWEEP VIEW FLAGS FORCE

compare: $(call tool,$(wildcard tools/compare/*.c))
	@$(call link,$(OBJ)/compare)
	@set -f; $(OBJ)/compare $(GIVEN_BUILD_SETTINGS) $$KIT_FLAGS
