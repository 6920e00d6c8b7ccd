.PHONY: bench
TAKES_bench := $(BUILD_SETTINGS) ALIGNMENT LINKS TRACES PEERS

# Without TRACES, whole runs of real programs follow the default traces. They are recorded once.
WHOLE_RUNS := $(if $(KIT_TRACES),,$(if $(LINUX),build/whole-runs))

# Peers are built without frame pointers, which only a report of a crash needs. They run at their
# best, giving nothing back to the system: mimalloc's names are those of 2.0 and of later releases.
# Their thread-local variables need room that a library loaded late does not usually get.
BENCH := TCMALLOC_RELEASE_RATE=0 MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1,oversize_threshold:0 \
	MIMALLOC_ALLOW_DECOMMIT=0 MIMALLOC_PURGE_DELAY=-1 GLIBC_TUNABLES=glibc.rtld.optional_static_tls=65536 \
	$(OBJ)/bench $(GIVEN_BUILD_SETTINGS) $(CHOSEN_POLICY) MM_OPTIONS=-fomit-frame-pointer

bench: $(call tool,tools/bench/bench.c) | $(WHOLE_RUNS)
	@$(call link,$(OBJ)/bench)
	@$(BENCH) $(if $(KIT_TRACES),-t "$$KIT_TRACES")
	@$(if $(WHOLE_RUNS),echo; echo "Whole runs of real programs"; $(BENCH) -t $(WHOLE_RUNS))

build/whole-runs: | mmtrace
	@echo "Recording real programs in $@" >&2
	@rm -rf $@.part
	@sh scripts/make-long.sh $@.part
	@mv $@.part $@
