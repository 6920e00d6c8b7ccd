/* The frame of the kit's pages, and users' text made safe for them. */
#include "support.h"

static const char common_style[] =
    "body{font:15px/1.5 sans-serif;color:#222;background:#fff;max-width:1040px;margin:2em auto;"
    "padding:0 1em}\n"
    "svg{max-width:100%;height:auto}a{color:#0072b2}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "td,th{padding:.25em .6em;border-bottom:1px solid #e6e6e6}\n";

void html_open(FILE *out, const char *title, const char *style)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width\">\n<title>%s</title>\n"
            "<style>\n%s%s</style>\n<h1>%s</h1>\n",
            title, common_style, style, title);
}

static void put_byte(FILE *out, int byte)
{
    fprintf(out, strchr("&<>\"'", byte) ? "&#%d;" : "%c",
            isprint(byte) || strchr("\n\t", byte) ? byte : '?');
}

void html_put(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    text_put_escaped(out, text, put_byte);
    fputs(after, out);
}
