# Sorting a download into students.
. tests/lib/grade.sh

# download NAME...: a new one. gives ROW...: it has just these rows, where NAME=X chose the file X.
download() {
    rm -rf dl o
    for name; do marked "${name##*=}" "${name%=*}"; done
}
gives() {
    sort_out 0 "${from:-dl}"
    rows $#
    for row; do
        case $row in
        *=*) chose "${row%=*}" "${row#*=}" ;;
        *) has o/grades.csv "^\"$row\"," ;;
        esac
    done
}

canvas() {
    class canvas
    uuid=3f2b8c1e-9d4a-4e7b-a1c2-5d6e7f8a9b0c
    download lee_4021_999_mm.c=old lee_4021_1000_mm-1.c=new lee_4022_1001_20231234_mm.c.txt=other \
        van_dyk_LATE_77_1002_mm.C=late van_dyk_LATE_77_1003_notes.pdf=notes \
        "roe_4023_1004_mm-$uuid.c=ninth" roe_4023_1005_mm-implicit.c=draft "roe_4023_1006_own-$uuid.h=h" \
        team_7_4024_1007_mm.c=group team_7_4024_1008_own.h=h poe_4025_text.html=x doe_LATE_4026_link.html=x \
        added.c=added
    gives lee_4021=new lee_4022=other van_dyk_77=late roe_4023=ninth team_7_4024=group poe_4025 doe_4026 added=added
    has o/grades.csv '^"van_dyk_77".*"late".*"77"$' '^"poe_4025","missing"'
    download anon_aB3xZ_1001_mm.c=a anon_aB3xZ_1002_own.h=h LATE_anon_7hGf2_1003_mm-1.c=b
    gives anon_aB3xZ=a anon_7hGf2=b
}
check "Canvas: copies, late, group, anonymous and text entries" canvas

folders_as_values() {
    class values
    download ann.c=a bob.c=b
    for option in -f -t; do
        (mmgrade=$T/mock/mmgrade && run 0 "$mmgrade" "$option" "$T/few" dl OUT=o --no-timing BITS=64)
        rows 2
    done
}
check "an option's folder is not taken for the class" folders_as_values

only_looks_like_canvas() {
    class lookalike
    for names in 'lab_6_20231234_mm lab_6_20235678_mm' 'cs_213_2026_aa cs_213_2026_bb' \
        'hw_6_20231234_aa hw_6_20235678_bb' 'team_1_2_final team_1_3_final'; do
        download $(printf '%s.c=x ' $names)
        gives $names
    done
    download hw_6_20231234_aa.c=a hw_7_20235678_bb.c=b
    printf 'section,id,grade\n6,20231234,\n7,20235678,\n' >roster.csv
    sort_out 0 dl ROSTER=roster.csv
    has o/grades.csv '^"hw_6_20231234_aa",.*"20231234"$'
}
check "names that only look like Canvas's are each a student" only_looks_like_canvas

other_systems() {
    class systems
    download 'Jo Ng_513_assignsubmission_file_/my malloc.c=a' 'Jo Ng_513_assignsubmission_onlinetext/x.html=x' \
        'Al Ng_514_assignsubmission_file_mm.c=b' 'Default group_assignsubmission_file/mm.c=c'
    gives 'Jo Ng_513=a' 'Al Ng_514=b' 'Default group=c'
    download 'Lab 5_j_doe_attempt_2024-03-01-23-00-00_mm.c=first' 'Lab 5_k_doe_attempt_2024-03-01-23-00-00_mm.c=k' \
        'Lab 5_j_doe_attempt_2024-03-02-01-00-00_final.c=second'
    gives j_doe=second k_doe=k
    download kim@example.edu_9_mm.c=v9 kim@example.edu_10_handin.c=v10 max@example.edu_1_mm.c=v1 \
        max@example.edu_2_report.pdf=x
    gives kim@example.edu=v10 max@example.edu
    has o/grades.csv '^"max@example.edu","missing"'
    download 9_kim@example.edu_my_mm.c=v9 10_kim@example.edu_my_mm.c=v10
    gives kim@example.edu=v10
    download '11-7 - Jo Ng - Mar 31, 2026 1159 PM - mm.c=old' '11-7 - Jo Ng - Apr 1, 2026 1205 AM - mm.c=old' \
        '11-7 - Jo Ng - Apr 1, 2026 105 AM - mm.c=new' '12-7 - Al Ng - Mar 1, 2026 905 AM/mm.c=folder'
    gives 'Jo Ng_11=new' 'Al Ng_12=folder'
    download 'Malloc/Ng, Jo(jng)/Submission attachment(s)/mm.c=a' Malloc/grades.csv=x
    gives 'Ng, Jo\(jng\)=a'
    download assignment_7_export/submission_31/mm.c=a
    printf -- '---\nsubmission_31:\n  :submitters:\n  - :name: Pat Roe\n    :sid: 1\n  - :name: %s\n    :sid: 2\n  :results:\n    :name: no\n' \
        "'Al: Ng'" >dl/assignment_7_export/submission_metadata.yml
    gives submission_31=a
    has o/grades.csv '"Pat Roe, Al: Ng",.*"1\|2"$'
}
check "each other system's download gives one row a student" other_systems

folders() {
    class folders
    download repo/a/b/mm.c=deep repo/a/b/old/mm.c=backup repo/mm-naive.c=naive repo/.git/mm.c=hidden \
        twice/a/mm.c=one twice/b/mm.c=two copies/a/mm.c=same copies/b/mm.c=same upper.C=same text.c.txt=text \
        grades.xlsx=stray mm.c=stray
    gives repo=deep twice copies=same upper=same text=text
    has o/grades.csv '^"twice","ambiguous",.*twice/a/mm.c, twice/b/mm.c' '^"repo".*not repo/a/b/old/mm.c' \
        '^"copies".*same file as upper' '^"upper".*same file as copies'
    lacks o/grades-feedback/upper.txt copies
    says 'grades.xlsx: ignored' 'dl/mm.c: ignored'
    find dl -name .git -prune -print -o -type f -print | sort >wanted
    sed 1d o/grades-files.txt | cut -f 2 | sort | diff wanted -
    download class/mm.c=stray class/aa/mm.c=a class/bb/mm.c=b
    gives aa=a bb=b
    download class/mm.c=stray class/aa.c=a class/bb.c=b
    gives aa=a bb=b
    download ann/mm.c=own ann/mm-naive.c=x ann/old/mm.c=x ann/traces/x.rep=x
    gives ann=own
}
check "every file is accounted for, a stray mm.c hides nobody, and copies get a remark" folders

moodles_zip() {
    needs python3 unzip
    class moodle
    python3 - <<'END'
import zipfile
with zipfile.ZipFile("dl.zip", "w") as archive:
    for name in "Zo\u00e9_1", "\uac00_2":
        entry = zipfile.ZipInfo(name + "_assignsubmission_file/mm.c")
        entry.create_system = 6
        archive.writestr(entry, "x")
END
    from=dl.zip gives Zoé_1 가_2
}
check "Moodle's names outside ASCII come out whole" moodles_zip

reads_archives() {
    needs zip unzip tar gzip
    class archives
    marked tarred lab/mm.c
    marked zipped 'my [lab]/mm.c'
    marked secret ../secret.c
    mkdir class linked
    tar czf class/kim@example.edu_2_handin.tar -C dl lab
    (cd dl && zip -qr ../inner.zip .  -x 'lab/*')
    tar cf 'class/ann [1].tar' inner.zip
    ln -s "$PWD/secret.c" linked/mm.c
    ln -s "$PWD" linked/up
    tar cf class/link.tar linked
    (cd dl && zip -q ../class/climber.zip ../secret.c)
    zip -q -P word class/locked.zip secret.c
    echo rubbish >class/torn.zip
    zip -qr class.zip class
    sort_out 0 class.zip
    chose kim@example.edu tarred
    chose 'ann \[1\]' zipped
    has o/grades.csv '^"link","missing"' '^"torn","missing",.*cannot be unpacked' '^"locked","missing",.*it is encrypted' \
        '"class.zip/class/ann \[1\].tar/inner.zip/my \[lab\]/mm.c"' '"class.zip/class/climber.zip/secret.c"'
    has o/grades-files.txt 'linked/mm.c.ignored: it is a link out' 'linked/up.ignored'
    rows 6
}
check "archives, nested, damaged, and with entries or links that lead out" reads_archives

blames_the_right_party() {
    needs zip unzip tar gzip
    class blame
    marked fine good.c
    echo xxxx | put 'memory quota/No space.c'
    zip -q0 whole.zip 'memory quota/No space.c'
    LC_ALL=C sed s/xxxx/yyyy/ whole.zip >dl/damaged.zip
    sort_out 0 dl
    has o/grades.csv '^"damaged","missing",.*cannot be unpacked'
    chose good fine
    cp o/grades.json before
    # A sound archive, on a machine whose tool fails and says nothing.
    rm dl/damaged.zip
    tar czf whole.tgz 'memory quota'
    for pair in unzip:zip tar:tgz; do
        printf '#!/bin/sh\nexit 3\n' | put "bin/${pair%:*}"
        chmod +x bin/*
        cp "whole.${pair#*:}" dl
        (PATH=$PWD/bin:$PATH && sort_out 2 dl)
        complains 'This machine cannot unpack'
        rm bin/* dl/whole.*
    done
    cmp o/grades.json before
}
check "a damaged archive is its student's fault whatever it is called, and a broken tool is not" \
    blames_the_right_party

refuses_a_bomb() {
    needs tar
    class bomb
    marked fine good.c
    dd if=/dev/null of=mm.c bs=1048576 seek=300 2>/dev/null
    tar cSf dl/bomb.tar mm.c 2>/dev/null || give_up "this tar cannot pack a sparse file"
    rm mm.c
    dd if=/dev/null of=filler bs=1048576 seek=130 2>/dev/null
    mkdir dl/halves
    tar cSf dl/halves/a.tar filler
    cp dl/halves/a.tar dl/halves/b.tar
    sort_out 0 dl
    has o/grades.csv '^"bomb","missing",.*more than the 256 MiB' '^"halves",.*b.tar was not opened.*more than'
    chose good fine
}
check "an archive past the limit is refused, and costs nobody else" refuses_a_bomb

lone_archive_is_the_class() {
    needs tar
    slow
    class lone
    marked first ann/mm.c
    marked second bob/mm.c
    dd if=/dev/null of=dl/filler bs=1048576 seek=300 2>/dev/null
    mkdir wrapped
    tar cSf wrapped/class.tar -C dl . 2>/dev/null || give_up "this tar cannot pack a sparse file"
    sort_out 0 wrapped
    chose ann first
    chose bob second
}
check "an archive that is alone in a folder has a whole class's limit" lone_archive_is_the_class
