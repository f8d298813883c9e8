"""Many photographs, into a result folder that can be resumed and corrected.

`engine` is a run from end to end, and the place to start reading. In the order of its steps:

    what was asked    api, job, inputs, listing
    what is to do     identity, names, rearranging, planning
    who does it       task, workers, cluster
    one photograph    subject, layers, provenance, settling, merging, outputs
    what is kept      folder, record, journal, entry, table, upgrade
"""
