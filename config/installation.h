/* The names by which the service, bpctl and the installer find one another's work. */
#pragma once

#define SERVICE_NAME L"BackPressure"
/* NT SERVICE\BackPressure. A service's SID is the SHA-1 of its name, the same on every machine. */
#define SERVICE_SID L"S-1-5-80-4007865053-3193573804-1265643578-154518147-2977847551"
/* After the config's own name. */
#define SECRETS_ENDING ".secrets"
/* Beside the config: the installer's copy of a fleet's policy. */
#define POLICY_FILE_NAME "policy.config"

#define KEEPER_NAME L"BackPressureKeeper"
/* Beside the program. Only the keeper and administrators write there. */
#define KEEPER_FOLDER_NAME "keeper"
/* It names every large folder, so ordinary users may not read it. */
#define KEEPER_FOLDER_SECURITY                                                                     \
    L"O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1200a9;;;" SERVICE_SID L")"
#define PASS_FILE_NAME "last-pass.txt"
/* Spaces, over which a removal is recorded first, since that needs no room. */
#define KEEPER_RESERVE_NAME "reserve.bin"
enum { KEEPER_RESERVE_SIZE = 1024 * 1024 };

/* Beside the program, and the files inside it. */
#define STATE_FOLDER_NAME "state"
#define LEVEL_FILE_NAME "level.txt"
#define LAST_GOOD_FILE_NAME "last-good.config"
#define WARNINGS_FILE_NAME "warnings.txt"
#define USUAL_FILE_NAME "usual.txt"
#define WAITING_FILE_NAME "waiting.txt"
#define VOLUMES_FILE_NAME "volumes.txt"
#define ALERTS_FILE_NAME "alerts.txt"
#define CONTACTS_FILE_NAME "contacts.txt"
#define BLOCKS_FILE_NAME "blocks.txt"
#define STEADY_FILE_NAME "steady.txt"

/* Beside the program: docs/ as HTML. */
#define MANUAL_FOLDER_NAME "manual"

/* The port for which the installer reserves a URL, and which `bpctl setup` chooses. */
enum { HTTP_USUAL_PORT = 15004 };
