# From a course system's export to the file that goes back.
. tests/lib/grade.sh

# uploads EXPORT [SETTING...]: both it and the upload are in one format, where <X> is what is filled in.
uploads() {
    printf "$1" | LC_ALL=C sed 's/<[^>]*>//g' >roster.csv
    printf "$1" | LC_ALL=C tr -d '<>' >wanted
    shift
    sort_out 0 dl ROSTER=roster.csv "$@"
    cmp wanted o/grades-upload.csv
}

# refuses EXPORT MESSAGE [SETTING...]
refuses() {
    printf "$1" >roster.csv
    message=$2
    shift 2
    sort_out 2 dl ROSTER=roster.csv "$@"
    complains "$message"
    never_says Grading
}

canvas_class() {
    class "$1"
    marked 'score 85' aa_4001_901_mm.c
    marked 'score 90 180' bb_4002_902_mm.c
    marked broken cc_4003_903_mm.c
    marked x dd_4004_text.html
    marked 'score 1' gone_4009_909_mm.c
}

canvas() {
    canvas_class canvas
    sheet='\357\273\277Student,ID,Lab 1 (7),Malloc (8),Score\r\n,,,Manual Posting,\r\n    Points Possible,,10.00,50.00,(read only)\r\n'
    sheet=$sheet'"A, ""A""",4001,9.00,<42.5>,\r\n"B,\nB",4002,,<25>,4001\r\nC,4003,,<0>,\r\nD,4004,,,\r\nE\351,4005,,7,\r\n'
    uploads "$sheet" COLUMN=malloc
    says 'gone_4009 matches nobody' 'scaled to 50 points'
    has o/grades.csv '^"4005","missing"'
    rows 6
    refuses "$sheet" '4  Malloc \(8\)'
    refuses "$sheet" 'not clear' COLUMN=Score
    refuses "$sheet" 'not clear' COLUMN=ID
}
check "Canvas's export gets one column, scaled, and everyone on it a row" canvas

as_people_save_it() {
    canvas_class saved
    uploads 'Malloc lab;;\n\nname;id;grade [1]\nA, A;04001;<0,85>\nB, B; 4002 ;<0,5>\n;;\nC;#4003;<0>\n'
    uploads 'id\tx\tgrade [1]\n4001\t1.5\t<0.85>\n4002\t2\t<0.5>\n4003\t2\t<0>\n'
    uploads '"id","grade"\r"4001","<85>"\r"4002","<90>"\r"4003","<0>"\r'
    uploads 'id,name,grade\n,Punkte,10\n4001,A,<8.5>\n4002,B,<5>\n4003,C,<0>\n'
    uploads 'id,grade\nPoints\302\240Possible,10\n4001,<8.5>\n4002,<5>\n4003,<0>\n'
    refuses 'id,name,grade\n4001,A, A,\n4002,B,\n4003,C,\n' 'does not have 3 cells'
    refuses 'name,id,grade\nPoints Possible,,\nA,4001,\nB,4002,\nC,4003,\n' 'plain number'
    refuses 'id,a,b\n4001,,\n4002,,\n4003,,\n' 'not clear'
    refuses 'id,"a [1,000]"\n4001,\n4002,\n4003,\n' 'plain number'
    refuses 'id,grade\n4001,\n5,\n6,\n' 'no column has the ids'
    refuses 'id,partner,grade\n4001,4002,\n4002,4003,\n4003,4001,\n' disagree
    refuses '\377\376i\0d\0' 'CSV UTF-8'
    sort_out 2 dl ROSTER=o/grades-upload.csv FORCE=1
    complains 'an input of this run'
    sort_out 2 dl ROSTER=nowhere.csv
    sort_out 2 dl COLUMN=grade
}
check "an export keeps its form, and one that is not clear stops the run" as_people_save_it

moodle() {
    class moodle
    marked 'score 85' 'Jo Ng_11_assignsubmission_file/mm.c'
    marked 'score 50' 'Al Ng_12_assignsubmission_file/mm.c'
    head='ID,Name,Gruppe,Bewertung,Bestwertung,Zuletzt,Kommentar\n'
    uploads "$head"'Teilnehmer/in 11,Jo Ng,A,<"8,5">,"10,00",-,\nTeilnehmer/in 12,Al Ng,A,<5>,"10,00",-,\nTeilnehmer/in 13,Jo Ng,B,,"10,00",-,\n'
    rm -r dl o
    # A group's number is not a participant's.
    marked 'score 80' 'Team 1_12_assignsubmission_file/mm.c'
    marked 'score 50' 'Team 2_99_assignsubmission_file/mm.c'
    uploads "$head"'P 11,A,Team 1,<8>,10.00,-,\nP 12,B,Team 2,<5>,10.00,-,\nP 13,C,Team 1,<8>,10.00,-,\n'
}
check "Moodle's worksheet, in any language, for students and for groups" moodle

other_ids() {
    class ids
    marked 'score 156 180' b@example.edu_1_mm.c
    uploads 'a@example.edu,\nB@example.edu,<156>\n'
    rows 2
    rm -r dl o
    marked 'score 1' malloc-a-b/mm.c
    marked 'score 2' malloc-c/mm.c
    uploads 'login,grade\nb,\na-b,<1>\nc,<2>\n'
    rm -r dl o
    marked 'score 1' submission_1/mm.c
    printf 'submission_1:\n  :submitters:\n  - :sid: 7\n    :email: a@x\n  - :sid: 8\n    :email: b@x\n' >dl/submission_metadata.yml
    uploads 'SID,grade\n7,<1>\n8,<1>\n9,\n'
    uploads 'a@x,<1>\nb@x,<1>\n'
    rm -r dl o
    marked 'score 1' 20231234_old.c
    marked 'score 2' 20231234_new.c
    marked 'score 3' 20235678.c
    uploads 'id,grade\n20231234,\n20235678,<3>\n'
    says 'shares an id'
}
check "Autolab, GitHub Classroom, Gradescope's groups, and two claims to one id" other_ids

late_work() {
    canvas_class late
    uploads 'id,grade\n4001,<85>\n4002,<90>\n4003,<0>\n4005,\n'
    rm -r dl
    marked 'score 7' ee_LATE_4005_910_mm.c
    marked 'score 8' cc_4003.c
    uploads 'id,grade\n4001,<85>\n4002,<90>\n4003,<0>\n4005,<7>\n' ONLY=ee_4005
    uploads 'id,grade\n4001,<85>\n4002,<90>\n4003,<8>\n4005,<7>\n' ONLY=cc_4003
    rows 6
    sort_out 0 dl ONLY=cc_4003
    says 'grades-upload.csv is out of date'
}
check "ONLY= renews the upload, and replaces a missing row" late_work
