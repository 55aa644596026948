/* Lets Expat read a file that declares a Windows code page. */
#pragma once

#include <expat.h>

/* An XML_UnknownEncodingHandler whose data is a ConfigIo. */
int XMLCALL code_page_handler(void *data, const XML_Char *name, XML_Encoding *encoding);
