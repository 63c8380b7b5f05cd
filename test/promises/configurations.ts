import { readFileSync } from "node:fs";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

export const GOOGLE = 'provider "google" {\n  project = "acme-dev"\n  region  = "europe-west1"\n}\n';
