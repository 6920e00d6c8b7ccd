.PHONY: grade
TAKES_grade := $(BUILD_SETTINGS) ALIGNMENT EDITION DIR TRACES FLAGS

grade: $(call tool,$(wildcard tools/grade/*.c))
	@$(call link,$(OBJ)/grade)
	@set -f; $(OBJ)/grade "$$KIT_DIR" $${KIT_TRACES:+-t "$$KIT_TRACES"} $$KIT_FLAGS
