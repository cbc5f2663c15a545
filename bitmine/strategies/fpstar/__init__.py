"""The horizontal strategy: Wu's FP*-tree, mined by FPMAX.

index    the header table and posting lists, for inspection
strategy the Python side: buffers, tails and batches
fpmax    FPMAX on conditional trees, each with its MFI-tree      (compiled)
trees    the prefix trees that both kinds are                    (compiled)
"""
