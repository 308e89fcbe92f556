import { anyOf, aString } from "../patterns.ts";

export const implementation = { name: aString, version: aString };

export const uri = /^[A-Za-z][A-Za-z0-9+.-]*:/;

const base64 = /^[A-Za-z0-9+/]*={0,2}$/;

export const objectSchema = { type: "object", "properties?": {}, "required?": [aString] };

export const resourceContents = anyOf({ uri, text: aString }, { uri, blob: base64 });

export const contentBlock = anyOf(
  { type: "text", text: aString },
  { type: /^(image|audio)$/, data: base64, mimeType: aString },
  { type: "resource_link", uri, name: aString },
  { type: "resource", resource: resourceContents },
);
