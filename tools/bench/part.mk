.PHONY: bench
TAKES_bench := $(BUILD_SETTINGS) ALIGNMENT LINKS TRACES PEERS

# Without TRACES, whole runs of real programs follow the default traces. They are recorded once.
WHOLE_RUNS := $(if $(KIT_TRACES),,$(if $(LINUX),build/whole-runs))

# Peers are built without frame pointers, which only a report of a crash needs.
bench: MM_CFLAGS += -fomit-frame-pointer
bench: MM_LINK := $(OBJ)/tools/bench/bench_worker.o $(LIBRARY) $(LIBS)
bench: $(call tool,tools/bench/bench.c) | $(OBJ)/tools/bench/bench_worker.o $(WHOLE_RUNS)
	@$(call link,$(OBJ)/bench)
	@sh driver/subject/build.sh build/bench/default mm.c $(CHOSEN_POLICY)
	@sh driver/subject/build.sh build/bench/tuned tuned/tuned.c POLICY=tuned $(CHOSEN_POLICY)
	@$(OBJ)/bench "$$KIT_TRACES" "$$KIT_PEERS"
	@$(if $(WHOLE_RUNS),echo; echo "Whole runs of real programs"; $(OBJ)/bench $(WHOLE_RUNS) "$$KIT_PEERS")

build/whole-runs: | mmtrace
	@echo "Recording real programs in $@" >&2
	@rm -rf $@.part
	@sh scripts/make-long.sh $@.part
	@mv $@.part $@
