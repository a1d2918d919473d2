/* The files in page/, as strings. */
#pragma once

extern const char jw_page_style[], jw_page_script[];
