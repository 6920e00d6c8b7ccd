.PHONY: grade mmgrade
GRADE := $(call tool,$(wildcard tools/grade/*.c))
GRADE_SETTINGS := DIR HANDOUT ROSTER COLUMN ONLY OUT TRACES FLAGS FORCE
TAKES_mmgrade := $(BUILD_SETTINGS)
TAKES_grade := $(ALLOCATOR_SETTINGS) $(GRADE_SETTINGS)

mmgrade: $(GRADE)
	@$(call link,$@)

grade: $(GRADE)
	@$(call link,$(OBJ)/mmgrade)
	@exec $(OBJ)/mmgrade $(GIVEN_BUILD_SETTINGS) $(foreach s,$(GRADE_SETTINGS),"$s=$$KIT_$s")
