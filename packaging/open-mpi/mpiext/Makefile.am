# ext has its extension only for C.
SUBDIRS = c
