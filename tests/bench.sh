# make bench.
. tests/lib/check.sh

benchmarks() {
    mkdir "$T/one" && cp traces/churn.rep "$T/one"
    run 0 make -s bench TRACES="$T/one"
    says '^tuned +[0-9.]+ +[0-9.]+x +1\.[0-9]+x +[0-9.]+%$' '^libc +[0-9.]+ +1\.00x' '^loop ' '^tcmalloc '
}
check "make bench" benchmarks
