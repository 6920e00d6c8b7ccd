.PHONY: test lint format
C_FILES := $(wildcard *.[ch] tuned/*.[ch] driver/*/*.[ch] tools/*/*.[ch] scripts/*/*.[ch] tests/*/*.[ch])

TAKES_test := CC FULL OFFICIAL SUITES
test:
	@sh tests/lib/run.sh $(SUITES)

TAKES_lint := CC
lint:
	@sh scripts/lint.sh $(C_FILES)

format:
	clang-format -i $(C_FILES)
