/**
 * Everything under templates/, by path, written by scripts/build.js: a precompiled template for
 * `.hbs`, JSON text for `domains/*.yaml`, and the file's own text for the rest.
 */
declare const templates: Record<string, string | (() => TemplateSpecification)>;
export default templates;
