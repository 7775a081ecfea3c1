"""An invented release in the layout of MedDRA's ASCII files. Codes that begin with 9 are invented too."""

NERVES, EARS, PREGNANCY = "90000100", "90000200", "90000300"
FILES = {
    "meddra_release.asc": ["99.1$English$$$$"],
    "soc.asc": [f"{NERVES}$Nerves$Nerv$$$$$$$$", f"{EARS}$Ears$Ear$$$$$$$$", f"{PREGNANCY}$Pregnancy$Preg$$$$$$$$"],
    "pt.asc": [
        f"10019211$Headache$${NERVES}$$$$$$$$",
        f"90000001$Lack of sleep$${NERVES}$$$$$$$$",
        f"90000002$Nausea$${NERVES}$$$$$$$$",
        f"90000003$Hyperacusis$${EARS}$$$$$$$$",
        f"90000004$Abortion spontaneous$${PREGNANCY}$$$$$$$$",
        f"90000005$Zörblax's syndrome$${NERVES}$$$$$$$$",
    ],
    "llt.asc": [
        "10019211$Headache$10019211$$$$$$$Y$$",
        "10022437$Insomnia$90000001$$$$$$$Y$$",
        "90000011$Sound sensitivity increased$90000003$$$$$$$Y$$",
        "90000012$Miscarriage$90000004$$$$$$$Y$$",
        "90000013$Purple elbow NOS$90000005$$$$$$$N$$",
    ],
}


def write_release(folder, **replaced):
    """`replaced` gives other rows for a file, by its stem."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in FILES.items():
        lines = replaced.get(name.removesuffix(".asc"), rows)
        (folder / name).write_bytes("".join(f"{line}\r\n" for line in lines).encode("cp1252"))
    return folder
