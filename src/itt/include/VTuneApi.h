/* VTune's older names for pausing and resuming collection. */
#ifndef HPCPROF_VTUNEAPI_H
#define HPCPROF_VTUNEAPI_H

#include "ittnotify.h"

#define VTPause() __itt_pause()
#define VTResume() __itt_resume()

#endif
