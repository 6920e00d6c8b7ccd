.PHONY: cliffs
TAKES_cliffs := $(BUILD_SETTINGS) ALIGNMENT LINKS SEEDS

cliffs: $(call tool,tools/cliffs/cliffs.c) mmtrace
	@$(call link,$(OBJ)/cliffs)
	@mkdir -p build/cliffs && rm -f build/cliffs/mixed-*.rep build/cliffs/copied-*.rep
	@$(OBJ)/cliffs --heap 2000M $(GIVEN_BUILD_SETTINGS) $(CHOSEN_POLICY)
