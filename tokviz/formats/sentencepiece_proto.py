"""The fields of a SentencePiece model that tokviz reads.

sentencepiece ships a module for this, which needs a protobuf as new as the one that it was generated for.
A schema of our own works with any. The fields that it leaves out are kept when a model is written again.
"""

from functools import cache
from typing import Any

# The numbers and defaults are those of sentencepiece_model.proto. An enum's first value is its default.
_SCHEMA = """
name: "tokviz.proto"
package: "tokviz"
message_type {
  name: "Model"
  field { number: 1 name: "pieces" type: TYPE_MESSAGE type_name: "Piece" label: LABEL_REPEATED }
  field { number: 2 name: "trainer_spec" type: TYPE_MESSAGE type_name: "TrainerSpec" }
  field { number: 3 name: "normalizer_spec" type: TYPE_MESSAGE type_name: "NormalizerSpec" }
}
message_type {
  name: "Piece"
  field { number: 1 name: "piece" type: TYPE_STRING }
  field { number: 2 name: "score" type: TYPE_FLOAT }
  field { number: 3 name: "type" type: TYPE_ENUM type_name: "Type" }
  enum_type {
    name: "Type"
    value { number: 1 name: "NORMAL" }
    value { number: 2 name: "UNKNOWN" }
    value { number: 3 name: "CONTROL" }
    value { number: 4 name: "USER_DEFINED" }
    value { number: 5 name: "UNUSED" }
    value { number: 6 name: "BYTE" }
  }
}
message_type {
  name: "TrainerSpec"
  field { number: 3 name: "model_type" type: TYPE_ENUM type_name: "ModelType" }
  enum_type {
    name: "ModelType"
    value { number: 1 name: "UNIGRAM" }
    value { number: 2 name: "BPE" }
    value { number: 3 name: "WORD" }
    value { number: 4 name: "CHAR" }
  }
}
message_type {
  name: "NormalizerSpec"
  field { number: 2 name: "precompiled_charsmap" type: TYPE_BYTES }
  field { number: 3 name: "add_dummy_prefix" type: TYPE_BOOL default_value: "true" }
}
"""


@cache
def model_proto() -> Any:
    """The class of a model's message."""
    from google.protobuf import descriptor_pb2, message_factory, text_format

    schema = text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto())
    return message_factory.GetMessages([schema])["tokviz.Model"]
