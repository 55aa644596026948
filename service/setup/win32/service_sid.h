#pragma once

/* NT SERVICE\BackPressure. A service's SID is the SHA-1 of its name, the same on every machine. */
#define SERVICE_SID L"S-1-5-80-4007865053-3193573804-1265643578-154518147-2977847551"

/* The keeper's folder names every large folder, so ordinary users may not read it. */
#define KEEPER_FOLDER_SECURITY L"O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1200a9;;;" SERVICE_SID L")"
