/* The parts of HotSpot's dialect. Each is described by its field in jw_dialect. */
#pragma once

#include "bisect/dialect.h"

/* hotspot_flags.c */
void jw_hotspot_list_provocations(jw_arena *arena, const jw_survey *vm, bool narrowed, jw_strings *options);
void jw_hotspot_list_switches(jw_arena *arena, const jw_survey *vm, jw_tier tier, const jw_strings *intrinsics,
                              jw_strings *options);
const char *jw_hotspot_complete(jw_arena *arena, const jw_survey *vm, const char *options);

/* hotspot_log.c */
void jw_hotspot_read_log(jw_arena *arena, FILE *log, jw_logging logging, jw_survey *survey);
