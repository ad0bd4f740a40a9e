// What Windows 10 has and Wine 8 lacks. stand_ins.py builds it under each DLL's name.
#include <windows.h>

#include <ntsecapi.h>

// bcryptprimitives: libraries in Rust take their random numbers from here.
BOOL ProcessPrng(BYTE* bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }

// icuuc: Qt links to it for text in old encodings, which SalScope never gives it.
#define NOTHING(name) void* name(void) { return NULL; }
NOTHING(UCNV_FROM_U_CALLBACK_SUBSTITUTE) NOTHING(UCNV_TO_U_CALLBACK_SUBSTITUTE)
NOTHING(ucnv_cbFromUWriteUChars) NOTHING(ucnv_cbToUWriteUChars) NOTHING(ucnv_close)
NOTHING(ucnv_countAvailable) NOTHING(ucnv_fromUCountPending) NOTHING(ucnv_fromUnicode)
NOTHING(ucnv_getAvailableName) NOTHING(ucnv_getFromUCallBack) NOTHING(ucnv_getMaxCharSize)
NOTHING(ucnv_getName) NOTHING(ucnv_getStandardName) NOTHING(ucnv_getToUCallBack) NOTHING(ucnv_open)
NOTHING(ucnv_reset) NOTHING(ucnv_setFromUCallBack) NOTHING(ucnv_setToUCallBack)
NOTHING(ucnv_toUCountPending) NOTHING(ucnv_toUnicode)

// mscms: Qt asks for the monitor's colour profile, and does without one.
NOTHING(OpenColorProfileW) NOTHING(WcsCreateIccProfile) NOTHING(GetColorProfileFromHandle)
NOTHING(CloseColorProfile)
