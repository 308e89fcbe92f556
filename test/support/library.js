// The library's own tests lie beside its source.

/** Whether a test is in a folder whose code needs packages or a database server. */
export const needsMatrix = (file) =>
  /[\\/](sdk|http|token|oauth|postgres|documents)[\\/]/.test(file);
