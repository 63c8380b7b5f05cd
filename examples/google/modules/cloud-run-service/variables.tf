variable "name" {
  type = string
}

variable "region" {
  type = string
}

variable "image" {
  type = string
}

variable "subnetwork" {
  description = "The subnet through which the service reaches private addresses."
  type        = string
}

variable "scaling" {
  description = "How many instances may run."
  type        = object({ min = optional(number, 0), max = optional(number, 3) })
  default     = {}
  nullable    = false

  validation {
    condition     = var.scaling.min <= var.scaling.max
    error_message = "The least number of instances must not be above the greatest."
  }
}

variable "env" {
  type    = map(string)
  default = {}
}

variable "labels" {
  type    = map(string)
  default = {}
}

variable "protected" {
  description = "Whether deleting the service is refused."
  type        = bool
  default     = true
}
