/** The releases of the peers whose languages Terrane speaks. */
export const LANGUAGE_VERSIONS = { OpenTofu: "1.11.5", Terraform: "1.15.5" };
