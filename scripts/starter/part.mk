.PHONY: starter
TAKES_starter := FORCE
starter: $(OUTPUTS)
	@sh scripts/starter/write.sh $(OUTPUTS) build/starter $(KIT_FILES) tools/mmtrace tools/grade
