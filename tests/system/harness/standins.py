"""The keys and folders by which each mail server is known, without its programs."""

from pathlib import Path
from typing import NamedTuple

from .cleaning import put
from .wine import Wine

SERVICES = r"HKLM\SYSTEM\CurrentControlSet\Services"
SOFTWARE_32 = r"HKLM\SOFTWARE\Wow6432Node"


class StandIn(NamedTuple):
    values: dict[str, dict[str, str]]  # of each registry key
    files: dict[str, str]
    queue: str
    waiting: int | None  # how many of the files are waiting mail; None if that cannot be counted


STAND_INS = {
    "MDaemon": StandIn(
        {r"HKLM\SOFTWARE\Alt-N Technologies\MDaemon": {"AppPath": "D:\\MDaemon\\App\\"}},
        dict.fromkeys(
            rf"D:\MDaemon\{name}"
            for name in (
                r"App\MDaemon.ini",
                r"Queues\Remote\1.msg",
                r"Queues\Local\2.msg",
                r"Queues\Bad\3.msg",
                r"Users\a\b\4.msg",
            )
        ),
        r"D:\MDaemon\Queues",
        2,
    ),
    "SmarterMail": StandIn(
        {},
        dict.fromkeys(
            (
                r"C:\Program Files (x86)\SmarterTools\SmarterMail\Service\MailService.exe",
                r"C:\SmarterMail\Spool\SubSpool3\1.eml",
                r"C:\SmarterMail\Spool\SubSpool3\1.hdr",
            )
        ),
        r"C:\SmarterMail\Spool",
        1,
    ),
    "Kerio": StandIn(
        {rf"{SERVICES}\KerioMailServer": {"ImagePath": r"D:\Kerio Connect\mailserver.exe -dir D:\x"}},
        dict.fromkeys(
            (
                r"D:\Kerio Connect\store\queue\0a\1.eml",
                r"D:\Kerio Connect\store\queue\0a\1.env",
                r"D:\Kerio Connect\store\mail\a\b\2.eml",
            )
        ),
        r"D:\Kerio Connect\store\queue",
        1,
    ),
    "IceWarp": StandIn(
        {rf"{SOFTWARE_32}\IceWarp\IceWarp Server": {"InstallDir": "D:\\IceWarp\\"}},
        dict.fromkeys((r"D:\IceWarp\mail\_outgoing\retry\1.tmp", r"D:\IceWarp\mail\a\b\2.imap")),
        r"D:\IceWarp\mail\_outgoing",
        1,
    ),
    "MailEnable": StandIn(
        {
            rf"{SOFTWARE_32}\Mail Enable\Mail Enable": {
                "Program Directory": r"C:\Mail Enable",
                "Data Directory": r"D:\Data",
                "Mail Root": r"C:\Mail Enable\Postoffices",
            }
        },
        dict.fromkeys(
            (
                r"C:\Mail Enable\Postoffices\a\1.MAI",
                r"D:\Data\Queues\SMTP\Outgoing\2.MAI",
                r"D:\Data\Queues\SMTP\Outgoing\Messages\2.MAI",
                r"D:\Data\Queues\SMTP\Inbound\Messages\3.MAI",
            )
        ),
        r"D:\Data\Queues",
        2,
    ),
    "IIS-SMTP": StandIn(
        {rf"{SERVICES}\SMTPSVC": {"DisplayName": "SMTP"}},
        {
            r"C:\windows\system32\inetsrv\MetaBase.xml": '<IIsSmtpServer\r\n\tQueueDirectory="D:\\mailroot\\Queue">',
            r"D:\mailroot\Queue\NTFS_1.EML": "",
        },
        r"D:\mailroot\Queue",
        1,
    ),
    "Axigen": StandIn(
        {},
        dict.fromkeys((r"C:\Program Files\Axigen Mail Server\queue\0F\S12",)),
        r"C:\Program Files\Axigen Mail Server\queue",
        1,
    ),
    "Stalwart": StandIn(
        {
            rf"{SERVICES}\Stalwart\Parameters": {
                "AppDirectory": r"C:\Stalwart",
                "AppParameters": r"--config=C:\Stalwart\my.json",
            }
        },
        {r"C:\Stalwart\my.json": '{"@type": "RocksDb", "path": "D:\\\\Store"}', r"D:\Store\000012.sst": ""},
        r"D:\Store",
        None,
    ),
}


def install(wine: Wine, stand_in: StandIn) -> None:
    for key, values in stand_in.values.items():
        for name, value in values.items():
            wine.run("reg", "add", key, "/v", name, "/d", value, "/f").check_returncode()
    for name, text in stand_in.files.items():
        put(Path(wine.prefix, "dosdevices", name[:2].lower(), *name[3:].split("\\")), content=(text or "").encode())
