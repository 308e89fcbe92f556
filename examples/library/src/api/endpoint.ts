// How a tool's arguments become one HTTP request. The terms are those of OpenAPI.

export type Method = "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";

export type Style =
  | "simple"
  | "label"
  | "matrix"
  | "form"
  | "spaceDelimited"
  | "pipeDelimited"
  | "tabDelimited"
  | "deepObject";

/** How a list or an object is written as text. */
export interface Encoding {
  /** By default `simple` in a path or a header, and `form` elsewhere. */
  style?: Style;
  /** Whether each item stands by itself. By default only in the style `form`. */
  explode?: boolean;
  /** Leaves characters such as `/` and `:` unescaped in a query. */
  allowReserved?: boolean;
  /** Sends the value as this media type, such as JSON, instead of in a style. */
  mediaType?: string;
}

export interface Parameter extends Encoding {
  in: "path" | "query" | "header" | "cookie";
  /** The API's name for it, if that is not the argument's. */
  name?: string;
  /** How to read it from the link to the next page, if not as a string. */
  type?: "number" | "boolean" | "array";
}

export interface BodyField extends Encoding {
  /** The value is a file, or a list of files, in base64. */
  file?: boolean;
}

export interface RequestBody {
  mediaType: string;
  /** The whole body is a file in base64. */
  file?: boolean;
  /** The fields of a form that are not sent in the default way. */
  fields?: Record<string, BodyField>;
}

export interface Endpoint {
  method: Method;
  /** Follows the base URL. Each `{name}` is a path parameter. */
  path: string;
  /** Replaces the default base URL, but not MCP_API_URL. */
  server?: string;
  /** By the name of the argument. */
  parameters?: Record<string, Parameter>;
  /** How the argument `body` is sent. */
  body?: RequestBody;
  /** The media types to ask for, if not JSON. */
  accept?: string;
  /** The API asks for no credentials here, so it gets neither the token nor the password. */
  anonymous?: boolean;
}

export type Arguments = Record<string, unknown>;
