/* The names by which the service, bpctl and the installer find one another's work. */
#pragma once

#define SERVICE_NAME L"BackPressure"

#define KEEPER_NAME L"BackPressureKeeper"
/* Beside the program. Only the keeper and administrators write there. */
#define KEEPER_FOLDER_NAME "keeper"
#define PASS_FILE_NAME "last-pass.txt"
#define KEEPER_RESERVE_NAME "reserve.bin"

/* Beside the program, and the files inside it. */
#define STATE_FOLDER_NAME "state"
#define LEVEL_FILE_NAME "level.txt"
#define LAST_GOOD_FILE_NAME "last-good.config"
#define VOLUMES_FILE_NAME "volumes.txt"
#define CONTACTS_FILE_NAME "contacts.txt"

/* The port for which the installer reserves a URL, and which `bpctl setup` chooses. */
enum { HTTP_USUAL_PORT = 15004 };
