.PHONY: bench
TAKES_bench := $(BUILD_SETTINGS) ALIGNMENT TRACES

bench: MM_LINK := $(OBJ)/tools/bench/bench_worker.o $(LIBRARY) $(LIBS)
bench: $(call tool,tools/bench/bench.c) | $(OBJ)/tools/bench/bench_worker.o
	@$(call link,$(OBJ)/bench)
	@sh driver/subject/build.sh build/bench/default mm.c
	@sh driver/subject/build.sh build/bench/tuned tuned/tuned.c POLICY=tuned
	@$(OBJ)/bench "$$KIT_TRACES"
