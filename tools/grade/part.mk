.PHONY: grade mmgrade
GRADE := $(call tool,$(wildcard tools/grade/*.c))
TAKES_mmgrade := $(BUILD_SETTINGS)
TAKES_grade := $(ALLOCATOR_SETTINGS) DIR HANDOUT ONLY OUT TRACES FLAGS

mmgrade: $(GRADE)
	@$(call link,$@)

grade: $(GRADE)
	@$(call link,$(OBJ)/mmgrade)
	@exec $(OBJ)/mmgrade $(GIVEN_BUILD_SETTINGS) \
		$(foreach s,DIR HANDOUT ONLY OUT TRACES FLAGS,"$s=$$KIT_$s")
