terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "~> 7.0" }
  }
}

variable "project" {
  description = "The ID of the Google Cloud project."
  type        = string
}

variable "image" {
  type    = string
  default = "us-docker.pkg.dev/cloudrun/container/hello"
}

locals {
  region = "europe-west4"
}

provider "google" {
  project = var.project
  region  = local.region
}

module "environment" {
  source = "../../modules/environment"

  name          = "dev"
  project       = var.project
  region        = local.region
  address_range = "10.10.0.0/16"
  protected     = false

  services = {
    web = { image = var.image }
  }
}

output "urls" {
  value = module.environment.urls
}
