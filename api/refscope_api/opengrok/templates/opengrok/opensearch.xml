<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>refscope</ShortName>
  <Description>Search the code in OpenGrok's syntax</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Url type="text/html" template="{{ search }}"/>
</OpenSearchDescription>
