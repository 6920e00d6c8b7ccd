.PHONY: cliffs
TAKES_cliffs := $(BUILD_SETTINGS) ALIGNMENT LINKS SEEDS

cliffs: MM_LINK := $(OBJ)/tools/bench/bench_worker.o $(LIBRARY) $(LIBS)
cliffs: driver-objects mmtrace $(OBJ)/tools/bench/bench_worker.o
	@sh driver/subject/build.sh build/cliffs/best-fit mm.c LIST=segregated FIT=best $(CHOSEN_POLICY)
	@sh driver/subject/build.sh build/cliffs/tuned tuned/tuned.c POLICY=tuned $(CHOSEN_POLICY)
	@sh tools/cliffs/search.sh build/cliffs "$$KIT_SEEDS"
