#include "bindings/cli/findings.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/json.h"

static FILE *findings;

bool program_start_findings(void) {
  fflush(stdout);
  findings = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  return findings && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
}

bool program_lost_findings(void) { return findings && ferror(findings); }

static void put_string(const char *key, const char *value) {
  fprintf(findings, ",\"%s\":\"", key);
  sim_json_escape(findings, value, strlen(value));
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
