/* The one place where text becomes JSON. */
#pragma once

#include <stdio.h>

/* Writes the inside of a string. What is not UTF-8 becomes U+FFFD, and "<" is escaped too, so that
   the result can stand in a page's script element. */
void sim_json_escape(FILE *file, const char *text, size_t bytes);
