.PHONY: starter
starter:
	@sh scripts/starter/write.sh build/starter $(KIT_FILES) tools/mmtrace tools/grade
