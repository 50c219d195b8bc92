;; Squared Euclidean distances from one vector to many, with SIMD. `npm run build` compiles this, and kernel.ts loads it.
(module
  (memory (export "memory") 1)

  ;; Writes one float to $out for each of one or more rows. Addresses are in bytes.
  (func (export "squaredDistances")
    (param $query i32) (param $row i32) (param $rowsEnd i32) (param $rowBytes i32) (param $out i32) (param $limit f32)
    (local $inQuery i32) (local $inRow i32) (local $rowEnd i32) (local $roundEnd i32)
    (local $difference v128) (local $lanes v128) (local $total f32)
    ;; Four sums, so that no addition waits for the one before it.
    (local $a v128) (local $b v128) (local $c v128) (local $d v128)

    (loop $eachRow
      (local.set $inQuery (local.get $query))
      (local.set $inRow (local.get $row))
      (local.set $rowEnd (i32.add (local.get $row) (local.get $rowBytes)))
      (local.set $a (v128.const f32x4 0 0 0 0))
      (local.set $b (v128.const f32x4 0 0 0 0))
      (local.set $c (v128.const f32x4 0 0 0 0))
      (local.set $d (v128.const f32x4 0 0 0 0))

      ;; A round is 256 bytes: FLOATS_PER_ROUND in kernel.ts.
      (loop $eachRound
        (local.set $roundEnd (i32.add (local.get $inRow) (i32.const 256)))

        (loop $each16Floats
          (local.set $difference (f32x4.sub
            (v128.load offset=0 (local.get $inQuery))
            (v128.load offset=0 (local.get $inRow))))
          (local.set $a (f32x4.add (local.get $a) (f32x4.mul (local.get $difference) (local.get $difference))))

          (local.set $difference (f32x4.sub
            (v128.load offset=16 (local.get $inQuery))
            (v128.load offset=16 (local.get $inRow))))
          (local.set $b (f32x4.add (local.get $b) (f32x4.mul (local.get $difference) (local.get $difference))))

          (local.set $difference (f32x4.sub
            (v128.load offset=32 (local.get $inQuery))
            (v128.load offset=32 (local.get $inRow))))
          (local.set $c (f32x4.add (local.get $c) (f32x4.mul (local.get $difference) (local.get $difference))))

          (local.set $difference (f32x4.sub
            (v128.load offset=48 (local.get $inQuery))
            (v128.load offset=48 (local.get $inRow))))
          (local.set $d (f32x4.add (local.get $d) (f32x4.mul (local.get $difference) (local.get $difference))))

          (local.set $inQuery (i32.add (local.get $inQuery) (i32.const 64)))
          (local.set $inRow (i32.add (local.get $inRow) (i32.const 64)))
          (br_if $each16Floats (i32.lt_u (local.get $inRow) (local.get $roundEnd))))

        (local.set $lanes
          (f32x4.add (local.get $a) (f32x4.add (local.get $b) (f32x4.add (local.get $c) (local.get $d)))))
        (local.set $total
          (f32.add (f32x4.extract_lane 0 (local.get $lanes))
            (f32.add (f32x4.extract_lane 1 (local.get $lanes))
              (f32.add (f32x4.extract_lane 2 (local.get $lanes)) (f32x4.extract_lane 3 (local.get $lanes))))))

        ;; A sum of squares only grows, so the rest of a row is skipped once it is past the limit.
        (br_if $eachRound (i32.and
          (f32.le (local.get $total) (local.get $limit))
          (i32.lt_u (local.get $inRow) (local.get $rowEnd)))))

      (f32.store (local.get $out) (local.get $total))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $row (local.get $rowEnd))
      (br_if $eachRow (i32.lt_u (local.get $row) (local.get $rowsEnd))))))
