// The whole public interface of libwordpiece.
#ifndef WORDPIECE_WORDPIECE_H
#define WORDPIECE_WORDPIECE_H

#include <wordpiece/base.h>
#include <wordpiece/batch.h>
#include <wordpiece/chunk.h>
#include <wordpiece/encoder.h>
#include <wordpiece/entities.h>
#include <wordpiece/qa.h>
#include <wordpiece/record.h>
#include <wordpiece/tokenizer.h>

#endif
