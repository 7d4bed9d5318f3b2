import { arrayOf, CAPABILITY, type Format, recordOf, type StringShape, TEXT } from "../json/shape";

const NAME: StringShape = {
  type: "string",
  pattern: { test: /^(?!\.+$)[^\s/\\]+$/, expected: "a package's name, such as `std-http`, without spaces or slashes" },
};

export const EXACT_VERSION = /^\+?\d+\.\+?\d+\.\+?\d+$/;
export const MODULE_NAME = /^(?![\\/])(?!(.*[\\/])?\.\.([\\/]|$)).+$/;

const VERSION: StringShape = {
  type: "string",
  pattern: { test: EXACT_VERSION, expected: "an exact version of three numbers, such as `1.0.0`" },
};

export const MANIFEST_FORMAT: Format = {
  title: "manifest",
  isStrict: false,
  shape: recordOf({
    name: {
      shape: { ...NAME, meaning: "package-name" },
      required: "always",
      doc: "The package's name. `-` and `.` are alike in it.",
    },
    version: { shape: VERSION, required: "reference", doc: "The package's version, such as `1.0.0`." },
    description: { shape: TEXT, required: "reference", doc: "What the package is for." },
    dependencies: {
      shape: {
        type: "map",
        keys: { ...NAME, meaning: "dependency-name" },
        values: { ...VERSION, meaning: "dependency-version" },
      },
      doc: "The packages that this one builds on, each with its exact version. It inherits their capabilities.",
    },
    required_capabilities: {
      shape: arrayOf(CAPABILITY),
      doc: "The capabilities that the package's source and its dependencies need.",
    },
    capabilities_required: {
      shape: arrayOf(CAPABILITY),
      doc: "The same as `required_capabilities`, which is the spelling that Boruna's reference implementation reads.",
    },
    exposed_modules: {
      shape: arrayOf({
        type: "string",
        meaning: "module-name",
        pattern: { test: MODULE_NAME, expected: "the name of a file in `src/`, without its `.ax`" },
      }),
      required: "reference",
      doc: "The files in `src/`, without `.ax`, that an import brings. By default `core`.",
    },
    integrity: { shape: TEXT, isNullable: true, doc: "The hash that publishing wrote. It is not checked here." },
  }),
};

export const PACKAGE_POLICY_FORMAT: Format = {
  title: "package policy",
  // A misspelt key, or a run policy saved under this name, would allow everything.
  isStrict: true,
  shape: recordOf({
    allowed_capabilities: {
      shape: arrayOf(CAPABILITY),
      isNullable: true,
      doc: "All that the package and its dependencies may need.",
    },
    denied_capabilities: {
      shape: arrayOf(CAPABILITY),
      isNullable: true,
      doc: "What neither the package nor any of its dependencies may need.",
    },
  }),
};
