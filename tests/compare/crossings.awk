# Reads one of the kit's plots, and fails if a text meets a line, a dot or another text.
# A character is taken to be 6.6 pixels wide, which is under what the plot allows for.
function value(name,    rest) {
    rest = substr($0, index($0, " " name "=\"") + length(name) + 3)
    return substr(rest, 1, index(rest, "\"") - 1)
}

function add_point(x, y) {
    xs[++points] = x
    ys[points] = y
}

/^<text x/ {
    words[++texts] = $0
    gsub(/<[^>]*>/, "", words[texts])
    width = 6.6 * length(words[texts])
    anchor = value("text-anchor")
    left[texts] = value("x") - (anchor == "end" ? width : anchor == "middle" ? width / 2 : 0)
    right[texts] = left[texts] + width
    top[texts] = value("y") - 9
    bottom[texts] = value("y") + 2
}

/^<circle/ { add_point(value("cx") + 0, value("cy") + 0) }

/^<path/ {
    split(value("d"), end, /[ML ]/)
    steps = 1 + int(sqrt((end[4] - end[2]) ^ 2 + (end[5] - end[3]) ^ 2) / 3)
    for (i = 0; i <= steps; i++)
        add_point(end[2] + (end[4] - end[2]) * i / steps, end[3] + (end[5] - end[3]) * i / steps)
}

function complain(message) {
    print message
    exit 1
}

END {
    if (texts < 5 || points < 100)
        complain("this is not a plot")
    for (t = 1; t <= texts; t++) {
        for (p = 1; p <= points; p++)
            if (xs[p] > left[t] && xs[p] < right[t] && ys[p] > top[t] && ys[p] < bottom[t])
                complain(words[t] " crosses a line or a dot")
        for (u = 1; u < t; u++)
            if (left[t] < right[u] && left[u] < right[t] && top[t] < bottom[u] && top[u] < bottom[t])
                complain(words[t] " crosses " words[u])
    }
}
