/* Sanitising users' text for use in a document. */
#ifndef FEM_BASE_UNICODE_H
#define FEM_BASE_UNICODE_H

/* A copy that is valid UTF-8 on one line: '?' stands for each control character, each byte of a
 * malformed sequence, and what XML forbids. It is no longer than `text`; free() it. */
char *fem_printable(const char *text);

#endif
