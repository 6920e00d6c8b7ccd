.PHONY: compare
TAKES_compare := $(BUILD_SETTINGS) ALIGNMENT EDITION MM TRACES POLICIES

compare: $(call tool,$(wildcard tools/compare/*.c))
	@$(call link,$(OBJ)/compare)
	@$(OBJ)/compare "$$KIT_TRACES" "$$KIT_MM" "$$KIT_POLICIES"
