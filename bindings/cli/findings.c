#include "bindings/cli/findings.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static FILE *findings;

bool program_start_findings(void) {
  fflush(stdout);
  findings = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  return findings && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
}

bool program_lost_findings(void) { return findings && ferror(findings); }

/* Of the well-formed UTF-8 character that starts here, or else 0. */
static int character_length(const unsigned char *text) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  if (text[0] < 0x80) return 1;
  int length = text[0] < 0xC0 || text[0] > 0xF4 ? 0 : 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
  uint32_t point = text[0] & 0x7F >> length;
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    point = point << 6 | (text[i] & 0x3F);
  }
  return point >= least[length] && point <= 0x10FFFF && point >> 11 != 0xD800 >> 11 ? length : 0;
}

static void put_string(const char *key, const char *value) {
  fprintf(findings, ",\"%s\":\"", key);
  for (const unsigned char *at = (const unsigned char *)value; *at;) {
    int length = character_length(at);
    if (length == 0) fputs("\\ufffd", findings);
    else if (*at == '\n') fputs("\\n", findings);
    else if (*at < ' ') fprintf(findings, "\\u%04x", *at);
    else
      fprintf(findings, "%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", length, (const char *)at);
    at += length ? length : 1;
  }
  fputc('"', findings);
}

bool program_print_finding(const char *severity, const tanto_error *finding) {
  if (!findings) return false;
  flockfile(findings);
  fprintf(findings, "{\"severity\":\"%s\"", severity);
  put_string("code", tanto_status_name(finding->code));
  put_string("message", finding->message);
  if (finding->file) {
    put_string("file", finding->file);
    fprintf(findings, ",\"line\":%u", finding->line);
  }
  if (finding->kernel) {
    put_string("kernel", finding->kernel);
    fprintf(findings, ",\"core\":{\"x\":%u,\"y\":%u}", finding->core_x, finding->core_y);
  }
  fputs("}\n", findings);
  fflush(findings);
  funlockfile(findings);
  return true;
}
