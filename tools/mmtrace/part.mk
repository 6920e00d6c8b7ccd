.PHONY: mmtrace libmmrecord.so
TAKES_mmtrace := $(BUILD_SETTINGS)
TAKES_libmmrecord.so := $(filter-out SANITIZE AR,$(BUILD_SETTINGS))

mmtrace: $(call tool,$(filter-out %/record_hook.c,$(wildcard tools/mmtrace/*.c))) $(if $(LINUX),libmmrecord.so)
	@$(call link,$@)

libmmrecord.so:
	@$(CC) $(SHARED) tools/mmtrace/record_hook.c -o $@ $(LDFLAGS) -ldl
