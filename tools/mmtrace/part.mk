.PHONY: mmtrace libmmrecord.so
TAKES_mmtrace := $(BUILD_SETTINGS)
TAKES_libmmrecord.so := $(filter-out SANITIZE AR,$(BUILD_SETTINGS))

# The hook runs inside the recorded programs. Recording needs Linux.
HOOK_SOURCE := tools/mmtrace/record_hook.c
MMTRACE_SOURCES := $(filter-out $(if $(LINUX),$(HOOK_SOURCE),tools/mmtrace/record%),$(wildcard tools/mmtrace/*.c))

mmtrace: $(call tool,$(MMTRACE_SOURCES)) $(if $(LINUX),libmmrecord.so)
	@$(call link,$@)

libmmrecord.so:
	@$(CC) $(SHARED) $(HOOK_SOURCE) -o $@ $(LDFLAGS) -ldl
