import { defineProvider } from "./define/definition.ts";
import { bytes, ephemeralBytes } from "./random/bytes.ts";
import { id } from "./random/id.ts";
import { integer } from "./random/integer.ts";
import { ephemeralPassword, password } from "./random/password.ts";
import { pet } from "./random/pet.ts";
import { shuffle } from "./random/shuffle.ts";
import { string } from "./random/string.ts";
import { uuid, uuid4, uuid7 } from "./random/uuid.ts";

export const provider = () =>
  defineProvider({
    resources: {
      random_bytes: bytes,
      random_id: id,
      random_integer: integer,
      random_password: password,
      random_pet: pet,
      random_shuffle: shuffle,
      random_string: string,
      random_uuid: uuid,
      random_uuid4: uuid4,
      random_uuid7: uuid7,
    },
    ephemeralResources: { random_bytes: ephemeralBytes, random_password: ephemeralPassword },
  });
