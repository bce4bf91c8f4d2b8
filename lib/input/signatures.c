#include "input/signatures.h"

#include "base/buffer.h"
#include "base/text.h"
#include "storage/arrow_host.h"

#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
#define PIPE(command) "pipe it in, as in `" command " | wordpiece ...`, with - as the path"

static const char PARQUET[] = "PAR1\x15";
static const char EXPORT[] = "save its rows as CSV or JSON Lines";
static const char BY_ARROW_HOST[] =
    "to read it, " WP_GET_ARROW_HOST ", with the path of the file itself";

// Each is long or odd enough that no text starts with it.
static const struct {
    size_t offset;
    wp_text bytes;
    const char *kind;
    const char *remedy;
} SIGNATURES[] = {
    {0, BYTES("\3757zXZ\0"), "compressed with xz", PIPE("xz -dc FILE")},
    {0, BYTES("]\0\0\x80\0"), "compressed with lzma", PIPE("xz -dc FILE")},
    {4, BYTES("1AY&SY"), "compressed with bzip2", PIPE("bzip2 -dc FILE")},
    {4, BYTES("\x17rE8P\x90"), "compressed with bzip2", PIPE("bzip2 -dc FILE")},
    {0, BYTES("\x28\xB5\x2F\xFD"), "compressed with zstd", PIPE("zstd -dc FILE")},
    {0, BYTES("P*M\x18"), "compressed with zstd", PIPE("zstd -dc FILE")},
    {0, BYTES("\x04\x22\x4D\x18"), "compressed with lz4", PIPE("lz4 -dc FILE")},
    {0, BYTES("LZIP\x01"), "compressed with lzip", PIPE("lzip -dc FILE")},
    {0, BYTES("\x1F\x9D\x90"), "compressed with compress", PIPE("gzip -dc FILE")},
    {0, BYTES("\x1F\x8B\x08"), "compressed with gzip twice", PIPE("gzip -dc FILE")},
    {4, BYTES("sNaPpY"), "compressed with Snappy", PIPE("snzip -dc FILE")},
    {0, BYTES("PK\x03\x04"), "a zip archive or a workbook",
     "save a workbook as CSV; for an archive, " PIPE("unzip -p FILE")},
    {0, BYTES("PK\x05\x06"), "an empty zip archive", "give a file of text"},
    {257, BYTES("ustar\0"), "a tar archive", PIPE("tar -xOf FILE")},
    {257, BYTES("ustar  \0"), "a tar archive", PIPE("tar -xOf FILE")},
    {0, BYTES("7z\xBC\xAF\x27\x1C"), "a 7z archive", PIPE("7z x -so FILE")},
    {0, BYTES("Rar!\x1A\x07"), "a RAR archive", PIPE("unrar p -inul FILE")},
    {0, BYTES("%PDF-1."), "a PDF document", PIPE("pdftotext FILE -")},
    {0, BYTES("%PDF-2."), "a PDF document", PIPE("pdftotext FILE -")},
    {0, BYTES("\xD0\xCF\x11\xE0\xA1\xB1"), "an Excel workbook or a Word document",
     "save it as CSV or as text"},
    {0, BYTES(PARQUET), "a Parquet file", BY_ARROW_HOST},
    {0, BYTES("ARROW1\0\0"), "an Arrow file", BY_ARROW_HOST},
    {0, BYTES("\xFF\xFF\xFF\xFF"), "an Arrow stream or other binary data", BY_ARROW_HOST},
    {0, BYTES("Obj\x01"), "an Avro file", EXPORT},
    {0, BYTES("SQLite format 3\0"), "an SQLite database", PIPE("sqlite3 -json FILE QUERY")},
    {0, BYTES("\x89HDF\r"), "an HDF5 file", EXPORT},
    {0, BYTES("\x93NUMPY"), "a NumPy array", EXPORT},
    {0, BYTES("\x80\x04\x95"), "a Python pickle", EXPORT},
    {0, BYTES("\x80\x05\x95"), "a Python pickle", EXPORT},
    {0, BYTES("\x89PNG\r"), "a PNG image", "give a file of text"},
    {0, BYTES("\xFF\xD8\xFF"), "a JPEG image", "give a file of text"},
    {0, BYTES("\177ELF"), "an ELF program", "give a file of text"},
};

bool wp_refuse_binary(const char *name, wp_text start, wp_error *error)
{
    for (size_t i = 0; i < WP_COUNT_OF(SIGNATURES); i++) {
        wp_text rest =
            wp_text_slice(start, wp_min(SIGNATURES[i].offset, start.length), start.length);
        if (wp_text_starts_with(rest, SIGNATURES[i].bytes)) {
            return wp_fail(error, WP_ERROR_UNSUPPORTED, "%s is %s; %s", name, SIGNATURES[i].kind,
                           SIGNATURES[i].remedy);
        }
    }
    return true;
}

bool wp_starts_as_arrow(wp_text start)
{
    for (size_t i = 0; i < WP_COUNT_OF(SIGNATURES); i++) {
        if (SIGNATURES[i].remedy == BY_ARROW_HOST &&
            wp_text_starts_with(start, SIGNATURES[i].bytes)) {
            return true;
        }
    }
    return false;
}

bool wp_starts_as_parquet(wp_text start)
{
    return wp_text_starts_with(start, wp_text_of(PARQUET));
}
